//! Writing commands for a shell.

/// As a workflow's `shell: bash` has them.
pub(super) const BASH_OPTIONS: [&str; 5] = ["--noprofile", "--norc", "-e", "-o", "pipefail"];

/// Stops at the first error, as bash does, and keeps a program's exit code. Windows PowerShell
/// reads a script as UTF-8 only after the mark, and notices the failure of the last program alone.
const POWERSHELL_OPENING: &str = "\u{feff}$ErrorActionPreference = 'Stop'; \
    $PSNativeCommandUseErrorActionPreference = $true; \
    trap { [Console]::Error.WriteLine(\"$_\"); \
    if ($_.Exception -is [Management.Automation.CommandNotFoundException]) { exit 127 }; \
    if ($_.Exception.ExitCode) { exit $_.Exception.ExitCode }; exit 1 }; ";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Posix,
    PowerShell,
}

impl Dialect {
    pub fn extension(self) -> &'static str {
        match self {
            Self::Posix => "sh",
            Self::PowerShell => "ps1",
        }
    }

    /// A script that runs the command and exits as it does. Its lines keep their numbers.
    pub fn script(self, command: &str) -> String {
        match self {
            Self::Posix => format!("{command}\n"),
            Self::PowerShell => format!(
                "{POWERSHELL_OPENING}{command}\n\
                 if (Test-Path variable:LASTEXITCODE) {{ exit $LASTEXITCODE }}\n"
            ),
        }
    }

    /// One command, from its words.
    pub fn line<'a>(
        self,
        words: impl IntoIterator<Item = &'a str>,
    ) -> Result<String, shlex::QuoteError> {
        if self == Self::Posix {
            return shlex::try_join(words);
        }
        let mut words = Vec::from_iter(words);
        if words.starts_with(&["mkdir", "-p"]) {
            words[1] = "-Force";
        }
        Ok(Vec::from_iter(words.into_iter().map(powershell_word)).join(" "))
    }
}

fn powershell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_./\\:".contains(c);
    // A bare 1e5 or 0x10 may be passed on as the number.
    let may_change = word.starts_with(|c: char| c.is_ascii_digit()) && word.parse::<u64>().is_err();
    if !word.is_empty() && word.chars().all(is_plain) && !may_change {
        return word.to_owned();
    }
    // PowerShell takes the curly quotes for quotes too.
    let doubled = |c: char| std::iter::repeat_n(c, if "'‘’‚‛".contains(c) { 2 } else { 1 });
    format!("'{}'", String::from_iter(word.chars().flat_map(doubled)))
}

#[cfg(test)]
mod tests {
    use super::Dialect::PowerShell;

    #[test]
    fn powershell_gets_its_own_quotes_and_options() {
        let copy = PowerShell.line(["cp", "C:/out/it's $HOME.json", "a’b", "1e5", "eval/b.json"]);
        assert_eq!(
            copy.unwrap(),
            "cp 'C:/out/it''s $HOME.json' 'a’’b' '1e5' eval/b.json"
        );
        let make = PowerShell.line(["mkdir", "-p", "a b"]);
        assert_eq!(make.unwrap(), "mkdir -Force 'a b'");
    }
}
