rules:
  unpinned-uses:
    config:
      # A commit is a pin only once it has been checked against its release, and none of these has been yet. Until
      # then GitHub's own actions go by their version tags. Any other action needs a commit.
      policies:
        actions/*: ref-pin
        github/codeql-action/*: ref-pin
