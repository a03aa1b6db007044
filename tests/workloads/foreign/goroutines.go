// SPDX-License-Identifier: GPL-2.0-only

// Calls serve ten times, each on a new goroutine whose stack is too small for it.
package main

//go:noinline
func last(values []int) int {
	return values[len(values)-1]
}

//go:noinline
func serve(number int) int {
	var table [2048]int
	table[number] = number
	return last(table[:number+1])
}

func main() {
	results := make(chan int)
	for number := 0; number < 10; number++ {
		go func(number int) { results <- serve(number) }(number)
		<-results
	}
}
