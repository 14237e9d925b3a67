//go:build unix

package nix

import (
	"os/exec"
	"syscall"
)

// endWithChildren makes cancelling cmd end the programs that it started too, such as git.
// In a session of its own, none of them can wait for a password that nobody is asked for.
func endWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
