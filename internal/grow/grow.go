// Package grow lengthens slices that are indexed by a number that counts up.
package grow

// To returns list with zeros added until it has an element at index.
func To[T any](list []T, index int) []T {
	if index < len(list) {
		return list
	}
	return append(list, make([]T, index+1-len(list))...)
}
