package rules

import "slices"

func is[T any](v any) bool {
	_, ok := v.(T)
	return ok
}

func mapped[T, U any](s []T, f func(T) U) []U {
	if len(s) == 0 {
		return nil
	}
	out := make([]U, len(s))
	for i, element := range s {
		out[i] = f(element)
	}
	return out
}

func where[T any](s []T, test func(T) bool) (passed []T) {
	for _, element := range s {
		if test(element) {
			passed = append(passed, element)
		}
	}
	return passed
}

func partition[T any](s []T, test func(T) bool) (passed, failed []T) {
	for _, element := range s {
		if test(element) {
			passed = append(passed, element)
		} else {
			failed = append(failed, element)
		}
	}
	return passed, failed
}

func all[T any](s []T, test func(T) bool) bool {
	return !slices.ContainsFunc(s, func(element T) bool { return !test(element) })
}

func pick[T any](s []T, places []int) []T { return mapped(places, func(i int) T { return s[i] }) }
