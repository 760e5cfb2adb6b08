package controlplane

import "syscall"

// dieWithParent covers a test that panics, times out or is killed, and so runs no clean-up.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
