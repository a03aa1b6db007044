# SPDX-License-Identifier: GPL-2.0-only
# Flattens KUnit's nested results into TAP with one line for each case, which KUnit indents by four.

function result(verdict, name) {
	print verdict, ++number, name
	if (verdict != "ok") {
		printf "%s", messages
		suite_failed = 1
	}
	messages = ""
}

/^    # Subtest: / { suite = $3; suite_failed = 0; next }
/^    1\.\.[0-9]+$/ { planned += substr($1, 4); next }
/^ *KTAP version|^1\.\./ { next }

/^    (not )?ok [0-9]+ / {
	verdict = $1 == "ok" ? "ok" : "not ok"
	sub(/^ *(not )?ok [0-9]+ (- )?/, "")
	result(verdict, suite ": " $0)
	next
}

# A suite can fail outside its cases, in suite_init for one.
/^not ok / && !suite_failed { planned++; result("not ok", suite); next }
/^(not )?ok / { messages = ""; next }

{ messages = messages "# " $0 "\n" }

END { print "1.." planned + 0 }
