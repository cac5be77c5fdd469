// Package stratify deals labelled samples into parts that each keep the classes' proportions. Labels count from 0.
package stratify

import (
	"math/rand/v2"
	"slices"
)

// All returns the rows 0 to n-1.
func All(n int) []int32 {
	rows := make([]int32, n)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
}

// byClass returns the rows in order of their labels, and shuffled within each.
func byClass(rows, labels []int32, rng *rand.Rand) []int32 {
	order := slices.Clone(rows)
	rng.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
	classes := make([][]int32, slices.Max(labels)+1)
	for _, row := range order {
		classes[labels[row]] = append(classes[labels[row]], row)
	}
	return slices.Concat(classes...)
}

// split returns the rows of order at the positions that pick accepts, and the rest, both ascending.
func split(order []int32, pick func(position int) bool) (picked, rest []int32) {
	for position, row := range order {
		if pick(position) {
			picked = append(picked, row)
		} else {
			rest = append(rest, row)
		}
	}
	slices.Sort(picked)
	slices.Sort(rest)
	return picked, rest
}

// Take draws count of the rows, with each class's share of them right to within one, and returns them and the rest.
func Take(rows, labels []int32, count int, rng *rand.Rand) (taken, rest []int32) {
	return split(byClass(rows, labels, rng), func(i int) bool { return (i+1)*count/len(rows) > i*count/len(rows) })
}

// Fold is one round of cross-validation.
type Fold struct{ Held, Rest []int32 }

// Folds returns k folds, in which each of the rows is held out once.
func Folds(rows, labels []int32, k int, rng *rand.Rand) []Fold {
	order, folds := byClass(rows, labels, rng), make([]Fold, k)
	for f := range folds {
		folds[f].Held, folds[f].Rest = split(order, func(i int) bool { return i%k == f })
	}
	return folds
}
