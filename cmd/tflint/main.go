// Tflint finds and migrates legacy TensorFlow and CUDA patterns in Nix expressions.
//
// Run "tflint help" for the commands, or see docs/commands.md.
package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"tflint/cmd/tflint/internal/cli"
)

// version is set by packagers, with -ldflags "-X main.version=…".
var version string

func main() {
	delayFirstCollection()
	os.Exit(cli.Main(version, os.Args[1:]))
}

// delayFirstCollection lets the heap grow to 64 MB, not 4, before the collector first runs. Most
// of what a run allocates stays in use, so the early cycles free little. After that, memory
// matters more, and the usual pace returns.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(1600)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
