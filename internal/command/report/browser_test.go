//go:build browser

package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/lockstep/lockstep/internal/command/survey"
)

var screenshots = flag.String("screenshots", "", "save pictures of the pages in this folder")

// browser is Chromium with one tab. It is driven through the DevTools protocol on two pipes, so it opens no port.
type browser struct {
	*testing.T
	commands *os.File
	answers  *bufio.Reader
	sent     int
	session  string
}

func startBrowser(t *testing.T) *browser {
	program, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	require.NoError(t, err, "install Chromium, or set CHROMIUM to the path of Chromium or Chrome")
	theirInput, commands, err := os.Pipe()
	require.NoError(t, err)
	answers, theirOutput, err := os.Pipe()
	require.NoError(t, err)
	require.NoError(t, answers.SetReadDeadline(time.Now().Add(3*time.Minute)))

	command := exec.Command(program, "--headless", "--remote-debugging-pipe", "--user-data-dir="+t.TempDir(), "--disable-gpu", "--disable-quic", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND")
	// Chromium's sandbox refuses to start as root.
	if os.Geteuid() == 0 {
		command.Args = append(command.Args, "--no-sandbox")
	}
	var log strings.Builder
	command.ExtraFiles, command.Stderr = []*os.File{theirInput, theirOutput}, &log
	require.NoError(t, command.Start())
	_, _ = theirInput.Close(), theirOutput.Close()
	t.Cleanup(func() {
		// It ends when its input does. Wait also waits for its children, which hold its standard error.
		_ = commands.Close()
		kill := time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() })
		defer kill.Stop()
		if _, _ = command.Wait(), answers.Close(); t.Failed() {
			t.Log(log.String())
		}
	})

	b := &browser{T: t, commands: commands, answers: bufio.NewReader(answers)}
	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", fields{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", fields{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	return b
}

type fields = map[string]any

func (b *browser) call(method string, params fields, result any) {
	b.Helper()
	b.sent++
	message, err := json.Marshal(struct {
		ID      int    `json:"id"`
		Session string `json:"sessionId,omitempty"`
		Method  string `json:"method"`
		Params  fields `json:"params"`
	}{b.sent, b.session, method, params})
	require.NoError(b, err)
	_, err = b.commands.Write(append(message, 0))
	require.NoError(b, err)
	for {
		message, err := b.answers.ReadBytes(0)
		require.NoError(b, err, method)
		answer := struct {
			ID            int
			Error, Result any
		}{Result: result}
		require.NoError(b, json.Unmarshal(message[:len(message)-1], &answer))
		if answer.ID == b.sent {
			require.Nil(b, answer.Error, method)
			return
		}
	}
}

func (b *browser) evaluate(script string) string {
	b.Helper()
	var answer struct {
		Result           struct{ Value any }
		ExceptionDetails any
	}
	b.call("Runtime.evaluate", fields{"expression": script}, &answer)
	require.Nil(b, answer.ExceptionDetails, script)
	return fmt.Sprint(answer.Result.Value)
}

func (b *browser) open(page string) {
	b.Helper()
	file := filepath.Join(b.TempDir(), "page.html")
	require.NoError(b, os.WriteFile(file, []byte(page), 0o600))
	b.call("Page.navigate", fields{"url": "file://" + file}, nil)
	for b.evaluate("location.pathname + ' ' + document.readyState") != file+" complete" {
		time.Sleep(20 * time.Millisecond)
	}
}

// filter types over what the field holds.
func (b *browser) filter(words string) {
	b.Helper()
	b.evaluate("document.getElementById('filter').select()")
	b.call("Input.dispatchKeyEvent", fields{"type": "rawKeyDown", "key": "Backspace", "windowsVirtualKeyCode": 8}, nil)
	if words != "" {
		b.call("Input.insertText", fields{"text": words}, nil)
	}
}

// visible gives the texts of those elements that a reader can see.
func (b *browser) visible(selector string) string {
	b.Helper()
	return b.evaluate(fmt.Sprintf("Array.from(document.querySelectorAll(%q)).filter(e => e.checkVisibility()).map(e => e.innerText.trim()).join('|')", selector))
}

func (b *browser) screenshot(name string, width int) {
	b.Helper()
	b.call("Emulation.setDeviceMetricsOverride", fields{"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false}, nil)
	assert.Equal(b, "true", b.evaluate("document.documentElement.scrollWidth <= innerWidth"), "%s must fit a window of %d pixels", name, width)
	if *screenshots != "" {
		var picture struct{ Data []byte }
		b.call("Page.captureScreenshot", fields{"captureBeyondViewport": true}, &picture)
		require.NoError(b, os.WriteFile(filepath.Join(*screenshots, name+".png"), picture.Data, 0o600))
	}
}

func TestFilterInABrowser(t *testing.T) {
	b := startBrowser(t)
	b.open(crowdedPage(t))
	const rules, objects, others = "#rows tbody td:nth-child(2)", "#rows li", "Deployment team-a/proxy team-a.yaml:1|Deployment team-b/arena team-b.yaml:1|Deployment team-a/lobby team-a.yaml:1"
	assert.Equal(t, "30 objects", b.visible("summary"))
	assert.Equal(t, others, b.visible(objects), "an entry of many starts closed")
	b.screenshot("whole", 1200)

	for _, c := range []struct{ words, rules, summary, objects, shown string }{
		{"World-07", "bounds", "1 of 30 objects", "Deployment team-b/world-07 team-b.yaml:1", "1 of 33"},
		{"small team-b 16gi", "small", "", "Deployment team-b/arena team-b.yaml:1", "1 of 33"},
		{"deny bounds 16gi", "bounds", "30 objects", "", "30 of 33"},
		{"world-07 world-08", "", "", "", "0 of 33"},
		{"objects", "", "", "", "0 of 33"},
		{"", "bounds|bounds|small|bounds", "30 objects", others, "33 of 33"},
	} {
		b.filter(c.words)
		assert.Equal(t, []string{c.rules, c.summary, c.objects, c.shown}, []string{b.visible(rules), b.visible("summary"), b.visible(objects), b.visible("#shown")}, c.words)
	}
	b.filter("team-b")
	assert.Equal(t, "10 of 30 objects", b.visible("summary"))
	b.screenshot("filtered", 1200)
	b.screenshot("narrow", 400)

	var page strings.Builder
	use := make([]survey.Use, 4)
	tenants := []survey.Tenant{{Namespace: "team-a", Tier: "gold", Use: use}, {Namespace: "team-b", Tier: "silver", Use: use}}
	require.NoError(t, Survey(&page, &survey.Report{Tenants: tenants}, Options{Format: "html"}))
	b.open(page.String())
	b.filter("silver")
	assert.Equal(t, "team-b|1 of 2", b.visible("#rows tbody td:first-child")+"|"+b.visible("#shown"))
}
