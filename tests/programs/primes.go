// Work for Go's profiler: an inlined function, recursion and allocations.
package main

import (
	"os"
	"runtime"
	"runtime/pprof"
)

var kept [][]int

func divides(divisor, n int) bool { return n%divisor == 0 }

//go:noinline
func primesBelow(limit int) (primes []int) {
next:
	for n := 2; n < limit; n++ {
		for _, prime := range primes {
			if divides(prime, n) {
				continue next
			}
		}
		primes = append(primes, n)
	}
	return primes
}

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func create(name string) *os.File {
	file, err := os.Create(name)
	if err != nil {
		panic(err)
	}
	return file
}

func main() {
	runtime.MemProfileRate = 4096
	pprof.StartCPUProfile(create("cpu.pb.gz"))
	kept = append(kept, primesBelow(200000), []int{fib(38)})
	pprof.StopCPUProfile()
	runtime.GC()
	pprof.Lookup("allocs").WriteTo(create("allocs.pb.gz"), 0)
}
