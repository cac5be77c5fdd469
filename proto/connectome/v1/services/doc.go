// Package services holds the gRPC clients and servers of the cluster's API, generated from ../services.proto.
package services
