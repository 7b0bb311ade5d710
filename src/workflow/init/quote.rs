//! Keeping users' text as text in YAML, in a workflow's expressions and in the shell.

use crate::pattern::pattern;

/// A YAML scalar that reads back as this string, in a block or in a `[list]`.
pub fn scalar(text: &str) -> String {
    let plain = pattern!(r#"^[A-Za-z_][\w ./=@+$"'-]*(:[\w./@-]+)*$"#).is_match(text)
        && !text.ends_with(' ')
        && !pattern!(r"(?i)^(true|false|null|yes|no|on|off|y|n|_[\d_.]*)$").is_match(text);
    // YAML takes some of these for line breaks, and forbids the others.
    let needs_escape = |c: char| {
        c.is_control()
            || matches!(
                c,
                '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
            )
    };
    if plain {
        return text.to_owned();
    }
    if text.contains(['"', '\\']) && !text.contains(needs_escape) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escaped = text.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        '\n' => "\\n".to_owned(),
        _ if needs_escape(c) => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    });
    format!("\"{}\"", escaped.collect::<String>())
}

/// A scalar of a workflow, in which GitHub finds no expression of the user's to evaluate.
pub fn text(text: &str) -> String {
    scalar(&text.replace("${{", "${{ '$' }}{{"))
}

/// One word to the shell.
pub fn word(text: &str) -> String {
    if pattern!(r"^[\w./=@:+-]+$").is_match(text) {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

/// A trigger's pattern that matches this branch or workflow alone.
pub fn pattern(name: &str) -> String {
    pattern!(r"[*?+!\[\]\\]")
        .replace_all(name, r"\$0")
        .into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::workflow::yaml;

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: RngSeed::Fixed(7),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn any_text_reads_back_from_yaml_and_from_the_shell(
            text in "(?s)[a-z_]{0,3}([ -~\n\t\r\u{85}\u{2028}é]{0,6}|[ :#'\"a1]{0,5}|.{0,4})"
        ) {
            let quoted = scalar(&text);
            let read = yaml::parse("", &format!("a: {quoted} # note\nb: [{quoted}, x]\n")).unwrap();
            prop_assert_eq!(read.get("a").text(), &text);
            prop_assert_eq!(read.get("b").items()[0].text(), &text);
            prop_assert_eq!(shlex::split(&word(&text)), Some(vec![text]));
        }
    }
}
