goal: Write a commit subject of at most 50 characters for the change. Begin with its ticket, name what changed, and end without a full stop.
examples:
  - {input: WEB-3 the logo was blurred on large screens, answer: "WEB-3: Sharpen the logo"}
check: sh check.sh
