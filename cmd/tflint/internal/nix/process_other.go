//go:build !unix

package nix

import "os/exec"

// endWithChildren leaves cmd as it is: Nix runs on Unix only, but the linter builds elsewhere too.
func endWithChildren(*exec.Cmd) {}
