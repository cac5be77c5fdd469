// Package drillv1 holds the messages of the job that tests the cluster, generated from the file beside it.
package drillv1
