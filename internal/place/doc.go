// Package place simulates boundary vector cells and the place cells that they drive, scores rate maps, and decodes
// positions from rates. Lengths are in millimetres, and bearings in radians clockwise from north (+y).
//
// Rates are row-major, with one row for each position.
package place
