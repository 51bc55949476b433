package conffile

// Files is the content of a configuration folder, by name.
type Files map[string][]byte

// Folder is what Flink makes of a configuration folder.
type Folder struct {
	// Read names the file that Flink reads. It is empty if Flink looks for none of them.
	Read    string
	Entries map[string]string
	// Refused means that Flink cannot load the folder, so there are no entries.
	Refused bool
	// Line is the one that the refusal names, if any. Duplicate means that a key stands twice.
	Line      int
	Duplicate bool
	// Guessed means that this is how flinklab reads the folder, since no Flink could be asked.
	Guessed bool
}

// Guess reads the first of the named files that a folder has.
func Guess(files Files, names ...string) Folder {
	for _, name := range names {
		if content, found := files[name]; found {
			parsed, err := Parse(content, SyntaxOf(name))
			folder := Folder{Read: name, Entries: map[string]string{}, Refused: err != nil, Guessed: true}
			for _, entry := range parsed.Entries {
				folder.Entries[entry.Key] = entry.Value
			}
			return folder
		}
	}
	return Folder{Guessed: true}
}
