// Writes each of Go's profiles twice: as `?debug=1` text, and as protobuf.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"time"
)

var kept [][]byte
var lock sync.Mutex

//go:noinline
func load() {
	for range 4000 {
		kept = append(kept, make([]byte, 4096))
	}
}

//go:noinline
func glaze() {
	for range 200 {
		kept[0] = make([]byte, 100_000)
	}
}

//go:noinline
func hold(done chan bool) {
	lock.Lock()
	time.Sleep(50 * time.Millisecond)
	lock.Unlock()
	done <- true
}

//go:noinline
func cool() { time.Sleep(time.Hour) }

func main() {
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	load()
	glaze()
	done := make(chan bool)
	for range 3 {
		go hold(done)
		go cool()
	}
	for range 3 {
		<-done
	}
	runtime.SetBlockProfileRate(0)
	runtime.GC()
	for _, name := range []string{"heap", "goroutine", "block", "mutex"} {
		for debug, ending := range []string{".pb.gz", ".txt"} {
			file, _ := os.Create("go-" + name + ending)
			pprof.Lookup(name).WriteTo(file, debug)
			file.Close()
		}
	}
}
