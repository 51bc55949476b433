package rules

import "slices"

var imagesKey = Rule{
	Name: "images-key", Needs: Release,
	Notes:  Docs{UnknownKey: "The official image's entrypoint writes the line itself."},
	Remedy: "Nothing.",
	onValue: func(v value) *Finding {
		if !v.isUnknown || !slices.Contains(entrypointKeys, v.input.Key) {
			return nil
		}
		return note(v.input, UnknownKey, v.notAnOption()+"; the official image's entrypoint writes this line itself, and it does no harm")
	},
}
