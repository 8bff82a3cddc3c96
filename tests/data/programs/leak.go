// A cache that is never emptied, beside a function that allocates far more but keeps nothing.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
)

var cache, templates [][]byte
var page []byte

//go:noinline
func loadTemplates() { templates = append(templates, make([]byte, 30e6)) }

//go:noinline
func addToCache() { cache = append(cache, make([]byte, 16384)) }

//go:noinline
func renderPage() { page = make([]byte, 163840) }

func saveHeap(n int) {
	runtime.GC()
	file, _ := os.Create(fmt.Sprintf("heap/%d.pprof", n))
	pprof.Lookup("heap").WriteTo(file, 0)
	file.Close()
}

func main() {
	runtime.MemProfileRate = 32768
	loadTemplates()
	for n := 1; n <= 12; n++ {
		for request := 0; request < 500; request++ {
			renderPage()
			if n > 3 || request < 40 {
				addToCache()
			}
		}
		saveHeap(n)
	}
	fmt.Println(len(cache)*16384, "bytes in the cache")
}
