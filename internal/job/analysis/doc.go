// Package analysis holds the jobs that analyse users' own graphs, under every method.
//
// The packages topology and baseline turn members into decompositions and distances. What follows from those is here.
package analysis
