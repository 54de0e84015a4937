package local

import (
	"fmt"

	"github.com/dustin/go-humanize"
)

// checkSpace fails if the disk that holds dir is known to lack room for need bytes.
func checkSpace(dir, what string, need int64) error {
	if free, known := freeSpace(dir); known && free < uint64(need) {
		return fmt.Errorf("%s needs %s in %s, where %s is free; make room, or set RAMIFY_CACHE_DIR to a folder on another disk",
			what, humanize.Bytes(uint64(need)), dir, humanize.Bytes(free))
	}
	return nil
}
