//go:build !unix

package docs

import (
	"io/fs"
	"time"
)

func changeTime(_ string, info fs.FileInfo) time.Time { return info.ModTime() }
