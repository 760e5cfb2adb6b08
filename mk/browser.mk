.PHONY: test-browser

# The HTML reports' filter, in a real browser. It needs `chromium` on the PATH, or CHROMIUM set to Chromium's or Chrome's path.
test-browser:
	go test -tags browser -count=1 -run InABrowser ./internal/command/report $(GOTESTFLAGS)
