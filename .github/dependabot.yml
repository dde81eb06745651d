version: 2
updates:
  - package-ecosystem: cargo
    directory: /
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }
    # tests/Cargo.toml says why.
    ignore:
      - dependency-name: idna_adapter
    groups:
      crates:
        update-types: [minor, patch]

  # The workflows and action.yml.
  - package-ecosystem: github-actions
    directory: /
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }
    groups:
      actions:
        patterns: ["*"]

  # The tools under test are not grouped, so that a flip can be put down to one change.
  - package-ecosystem: npm
    directory: /dialects/pins
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }
    versioning-strategy: increase
    open-pull-requests-limit: 12
    ignore:
      # Later versions do not start on Node 20.
      - dependency-name: "@earendil-works/pi-coding-agent"
        versions: [">= 0.75"]

  - package-ecosystem: pip
    directory: /dialects/pins
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }

  - package-ecosystem: cargo
    directory: /dialects/pins/cargo
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }

  - package-ecosystem: npm
    directory: /tests/browser
    schedule: { interval: weekly }
    cooldown: { default-days: 7 }
    versioning-strategy: increase
    groups:
      browser-tests:
        patterns: ["*"]
