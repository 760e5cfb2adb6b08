package controlplane

import "os/exec"

// Command is for a program that the test starts and stops itself. It has this cluster as its only kubeconfig.
func (c *Cluster) Command(program string, args ...string) *exec.Cmd {
	return c.command(program, args...)
}
