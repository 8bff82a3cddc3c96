// Four workers share a lock, which a refresher takes for 0.8 s.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/pprof"
	"sync"
	"sync/atomic"
	"time"
)

var lock sync.Mutex
var waited int64

//go:noinline
func lookUp() {
	start := time.Now()
	lock.Lock()
	atomic.AddInt64(&waited, int64(time.Since(start)))
	lock.Unlock()
}

//go:noinline
func refresh() {
	lock.Lock()
	time.Sleep(800 * time.Millisecond)
	lock.Unlock()
}

func serve() {
	for range time.Tick(5 * time.Millisecond) {
		lookUp()
	}
}

func main() {
	runtime.SetBlockProfileRate(1)
	runtime.SetMutexProfileFraction(1)
	for worker := 0; worker < 4; worker++ {
		go serve()
	}
	time.AfterFunc(1100*time.Millisecond, refresh)
	for n := 1; n <= 12; n++ {
		for _, kind := range []string{"block", "mutex"} {
			file, _ := os.Create(fmt.Sprintf("%s/%d.pprof", kind, n))
			pprof.Lookup(kind).WriteTo(file, 0)
			file.Close()
		}
		time.Sleep(250 * time.Millisecond)
	}
	fmt.Println(time.Duration(atomic.LoadInt64(&waited)).Seconds(), "seconds of waiting")
}
