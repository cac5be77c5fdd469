// Package locate opens the store that --store names.
package locate

import (
	"context"
	"fmt"
	"strings"

	"github.com/connectome/connectome/internal/store"
	"github.com/connectome/connectome/internal/store/bucket"
)

// Open opens a folder, given by its path or as file://PATH, or an s3:// URL. Uploads to a bucket wait in scratch.
func Open(ctx context.Context, location, scratch string) (store.Managed, error) {
	switch scheme, path, isURL := strings.Cut(location, "://"); {
	case !isURL:
		return store.OpenFolder(location)
	case scheme == "file":
		return store.OpenFolder(path)
	case scheme == "s3":
		return bucket.Open(ctx, location, scratch)
	default:
		return nil, fmt.Errorf("%s: a store is a folder or an s3:// URL", location)
	}
}
