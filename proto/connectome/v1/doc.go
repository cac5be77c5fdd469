// Package connectomev1 holds the messages of the cluster's API, generated from the files beside it.
package connectomev1
