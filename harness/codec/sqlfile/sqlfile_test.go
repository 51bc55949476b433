package sqlfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEditKeepsEveryLinesNumber(t *testing.T) {
	lines, err := Read([]byte("-- why\r\nSET 'a' =\r\n'1';\r\nSET b=2;\r\n;\r\nSET 'c' = '3';\r\nSELECT 1"))
	require.NoError(t, err)
	statements := []Statement{
		{From: 1, Line: 2, To: 3, Kind: Set, Key: "a", Value: "1"},
		{From: 4, Line: 4, To: 4, Kind: Set, Key: "b", Value: "2"},
		{From: 6, Line: 6, To: 6, Kind: Set, Key: "c", Value: "3"},
		{From: 7, Line: 7, To: 7, Kind: Query},
	}
	decide := func(s Statement) (string, bool) { return strings.Replace(s.Value, "1", "it's", 1), s.Key != "b" }
	assert.Equal(t, "\nSET 'a' = 'it''s';\n\n\n;\r\nSET 'c' = '3';\r\nSELECT 1;\n", lines.Edit(statements, decide))
	assert.Equal(t, "\nSET 'a' = 'it''s';\n\n", lines.Edit(statements[:1], decide))
}

func TestReadRefuses(t *testing.T) {
	_, err := Read([]byte("S\x00E\x00T\x00"))
	require.ErrorContains(t, err, "UTF-16")
	_, err = Read(make([]byte, MaxSize+1))
	assert.ErrorContains(t, err, "limit")
}
