//go:build linux || darwin

package local

import "syscall"

func freeSpace(dir string) (bytes uint64, known bool) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(dir, &disk)
	// Some network file systems report no size at all.
	return disk.Bavail * uint64(disk.Bsize), err == nil && disk.Blocks > 0
}
