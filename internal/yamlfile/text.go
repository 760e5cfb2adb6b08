package yamlfile

import (
	"bufio"
	"bytes"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Text presents r as UTF-8 without a byte order mark. It takes UTF-16 too, which Windows PowerShell's `>` writes.
func Text(r io.Reader) io.Reader {
	buffered := bufio.NewReader(r)
	// A short or failed read shows again on the caller's first Read.
	head, _ := buffered.Peek(3)
	switch {
	case bytes.HasPrefix(head, []byte("\xef\xbb\xbf")):
		_, _ = buffered.Discard(3) // cannot fail: the bytes are buffered
		return buffered
	case len(head) < 2:
		return buffered
	// Without a mark, YAML tells UTF-16 by the zero half of the first character, which is always ASCII.
	case head[0] == 0xff && head[1] == 0xfe, head[0] != 0 && head[1] == 0:
		return transform.NewReader(buffered, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewDecoder())
	case head[0] == 0xfe && head[1] == 0xff, head[0] == 0 && head[1] != 0:
		return transform.NewReader(buffered, unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewDecoder())
	default:
		return buffered
	}
}
