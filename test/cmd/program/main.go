// Command program installs the pinned programs that it is given by name, and prints their paths.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/kwait/kwait/test/programs"
)

func main() {
	log.SetFlags(0)
	for _, name := range os.Args[1:] {
		path, err := programs.Path(context.Background(), name)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path)
	}
}
