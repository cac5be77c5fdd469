// Package connectomev1 holds the messages and services of the cluster's API, generated from the files beside it.
package connectomev1
