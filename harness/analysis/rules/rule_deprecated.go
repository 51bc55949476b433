package rules

var deprecated = Rule{
	Name: "deprecated", Needs: Release,
	Notes:  Docs{"deprecated": "The release marks the option as deprecated."},
	Remedy: "Look for what the release offers in its place.",
	onValue: func(v value) *Finding {
		if option, _ := v.Flink.Catalogue.Lookup(v.input.Key); v.hasOwnKey() && option.Deprecated && option.Key == v.input.Key {
			return note(v.input, "deprecated", "Flink "+v.Flink.Version+" marks this option as deprecated")
		}
		return nil
	},
}
