// Echoes a line, and works. Then it ends as its argument says: crash, fail, or else run on.
package main

import (
	"bufio"
	"fmt"
	"os"
	"time"
)

var sum int

//go:noinline
func heat(length time.Duration) {
	for end := time.Now().Add(length); time.Now().Before(end); {
		for i := 0; i < 1000000; i++ {
			sum += i
		}
	}
}

func main() {
	line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
	heat(time.Second)
	fmt.Print(line)
	switch os.Args[1] {
	case "crash":
		panic("crash")
	case "fail":
		os.Exit(3)
	}
	heat(time.Minute)
}
