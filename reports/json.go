package reports

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"strconv"
	"unicode/utf16"
)

const jsonFormat = 1

func renderJSON(w *bufio.Writer, r Report, _ Style) error {
	r.Kind = cmp.Or(r.Kind, KindRun)
	r.Coverage = r.coverage()
	return writeJSON(w, struct {
		Format int `json:"format"`
		Report
		Counts counts `json:"counts"`
	}{jsonFormat, r.copyUnder("."), countCells(r.cells())})
}

func writeJSON(w *bufio.Writer, data any) error {
	document, err := json.MarshalIndent(data, "", "  ")
	if err != nil {
		return err
	}
	// encoding/json lets C1 controls and bidi marks through, and a terminal would obey them.
	for _, char := range string(document) + "\n" {
		if char == '\n' || strconv.IsGraphic(char) {
			_, _ = w.WriteRune(char)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, char) {
			_, _ = fmt.Fprintf(w, `\u%04x`, unit)
		}
	}
	return nil
}
