          # against: base # CHOOSE: run the base commit too; a private repository's checkout then needs `fetch-depth: 0`
