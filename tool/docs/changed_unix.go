//go:build unix

package docs

import (
	"io/fs"
	"time"

	"golang.org/x/sys/unix"
)

// changeTime also moves when a file is replaced by one that keeps its date, or its permissions change.
func changeTime(path string, info fs.FileInfo) time.Time {
	var stat unix.Stat_t
	if unix.Stat(path, &stat) != nil {
		return info.ModTime()
	}
	return time.Unix(stat.Ctim.Unix())
}
