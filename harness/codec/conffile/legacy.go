package conffile

import (
	"strings"
)

// legacyPlace is where a Legacy entry stands.
type legacyPlace struct{ pair, value span }

func parseLegacy(text string) (File, []legacyPlace) {
	var file File
	var places []legacyPlace
	for i, line := range linesOf(text) {
		beforeComment, _, _ := strings.Cut(line.of(text), "#")
		pair := javaTrim(text, span{line.start, line.start + len(beforeComment)})
		bare := strings.TrimPrefix(pair.of(text), byteOrderMark)
		if strings.TrimSpace(bare) == "" {
			continue
		}
		ignore := func(fault Fault, detail string) {
			file.Ignored = append(file.Ignored, Ignored{i + 1, line.of(text), fault, detail})
		}
		switch at := strings.Index(pair.of(text), ": "); {
		case at < 0 && mistakeIn(bare) != "":
			ignore(Malformed, mistakeIn(bare))
		case at < 0:
			ignore(NoValue, "")
		case at == 0:
			ignore(Malformed, "the value has no key")
		case bare != pair.of(text):
			ignore(MarkInKey, "")
		default:
			key, value := javaTrim(text, span{pair.start, pair.start + at}), javaTrim(text, span{pair.start + at + 1, pair.end})
			file.Entries = append(file.Entries, Entry{key.of(text), value.of(text), i + 1})
			places = append(places, legacyPlace{pair, value})
		}
	}
	return file, places
}

// javaTrim narrows a span as String.trim does: control characters go, and wide spaces stay.
func javaTrim(text string, s span) span {
	for s.start < s.end && text[s.start] <= ' ' {
		s.start++
	}
	for s.start < s.end && text[s.end-1] <= ' ' {
		s.end--
	}
	return s
}

func editLegacy(text string, decide func(Entry) (string, bool)) (string, error) {
	file, places := parseLegacy(text)
	var patches []patch
	for i, entry := range file.Entries {
		switch value, keep := decide(entry); {
		case !keep:
			patches = append(patches, patch{places[i].pair, removedMark})
		case value != entry.Value:
			if err := checkLegacy(entry.Key, value); err != nil {
				return "", err
			}
			patches = append(patches, patch{places[i].value, value})
		}
	}
	return applyPatches(text, patches), nil
}
