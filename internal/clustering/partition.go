package clustering

// Number replaces each value with a number from 0, given in the order of first appearance, and counts the distinct values.
func Number[T comparable](values []T) (numbers []int, distinct int) {
	seen := map[T]int{}
	numbers = make([]int, len(values))
	for i, value := range values {
		if _, ok := seen[value]; !ok {
			seen[value] = len(seen)
		}
		numbers[i] = seen[value]
	}
	return numbers, len(seen)
}

// Members lists the items of each cluster, ascending.
func Members(assignments []int) [][]int {
	var members [][]int
	for i, c := range assignments {
		for len(members) <= c {
			members = append(members, nil)
		}
		members[c] = append(members[c], i)
	}
	return members
}

// Pick returns the values at the given positions.
func Pick[T any, I int | int32](values []T, items []I) []T {
	picked := make([]T, len(items))
	for at, i := range items {
		picked[at] = values[i]
	}
	return picked
}
