// Package catalog links every kind of job and task into the program that imports it.
package catalog

import (
	_ "github.com/connectome/connectome/internal/job/analysis"    // defines its kinds
	_ "github.com/connectome/connectome/internal/job/baseline"    // defines its kinds
	_ "github.com/connectome/connectome/internal/job/circuits"    // defines its kinds
	_ "github.com/connectome/connectome/internal/job/connectomes" // defines its kinds
	_ "github.com/connectome/connectome/internal/job/motifs"      // defines its kinds
	_ "github.com/connectome/connectome/internal/job/placecells"  // defines its kinds
	_ "github.com/connectome/connectome/internal/job/runtimes"    // defines its kinds
	_ "github.com/connectome/connectome/internal/job/sweep"       // defines its kinds
)
