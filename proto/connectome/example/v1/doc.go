// Package examplev1 holds the messages of the example job, generated from the file beside it.
package examplev1
