# For Regal, the Rego linter. halofyctl does not read this file.
rules:
  idiomatic:
    # Halofy finds its rules by name, so none is annotated.
    no-defined-entrypoint:
      level: ignore
