//go:build !linux

package controlplane

import "syscall"

// dieWithParent has no counterpart here. The servers stay in the test's process group, so an interrupt reaches them.
func dieWithParent() *syscall.SysProcAttr { return nil }
