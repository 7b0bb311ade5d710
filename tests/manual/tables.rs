//! The tables of commands, flags, inputs and config keys, and the config's schema.

use std::collections::{BTreeMap, BTreeSet};

use clap::CommandFactory;
use gpu_ci::cli::Cli;
use serde_json::Value;

use crate::page;
use crate::support::repository;

/// The table under a heading: each row's name, and its second cell.
fn table(path: &str, heading: &str) -> BTreeMap<String, String> {
    let text = page(path);
    let lines = text.lines().skip_while(|line| {
        line.trim_start_matches(['#', ' ']) != heading || !line.starts_with('#')
    });
    let rows = lines
        .skip_while(|line| !line.starts_with('|'))
        .take_while(|line| line.starts_with('|'));
    let row = |line: &str| {
        let mut cells = line
            .split('|')
            .skip(1)
            .map(|cell| cell.trim_matches([' ', '`']).to_owned());
        cells.next().zip(cells.next()).unwrap()
    };
    rows.skip(2).map(row).collect()
}

fn names(path: &str, heading: &str) -> BTreeSet<String> {
    table(path, heading).into_keys().collect()
}

fn keys(object: &Value) -> BTreeSet<String> {
    object.as_object().unwrap().keys().cloned().collect()
}

#[test]
fn every_command_and_flag_is_listed() {
    let cli = Cli::command();
    let commands = cli
        .get_subcommands()
        .map(|command| command.get_name().to_owned());
    assert_eq!(
        names("docs/commands.md", "Commands and reports"),
        commands.collect()
    );
    let mut flags = BTreeMap::<String, Vec<&str>>::new();
    for command in cli.get_subcommands() {
        for long in command
            .get_arguments()
            .filter_map(|argument| argument.get_long())
        {
            flags
                .entry(format!("--{long}"))
                .or_default()
                .push(command.get_name());
        }
    }
    let flags = flags
        .into_iter()
        .map(|(flag, commands)| (flag, commands.join(", ")));
    assert_eq!(table("docs/commands.md", "Flags"), flags.collect());
}

#[test]
fn every_input_and_output_is_listed() {
    let action: Value = serde_yaml::from_str(&page("action.yml")).unwrap();
    assert_eq!(names("docs/action.md", "Inputs"), keys(&action["inputs"]));
    assert_eq!(names("docs/action.md", "Outputs"), keys(&action["outputs"]));
}

#[test]
fn every_config_key_is_listed() {
    let schema = gpu_ci::config::schema();
    assert_eq!(
        names("docs/config.md", "Top level"),
        keys(&schema["properties"])
    );
    let sections = [
        ("gpu", "GpuSection"),
        ("suites", "SuiteSection"),
        ("metrics", "MetricRule"),
        ("service", "ServiceSection"),
        ("drift", "DriftSection"),
    ];
    for (heading, section) in sections {
        assert_eq!(
            names("docs/config.md", heading),
            keys(&schema["definitions"][section]["properties"])
        );
    }
}

#[test]
fn the_published_schema_is_the_codes() {
    let path = "schema/gpu-ci.config.schema.json";
    let schema = format!("{:#}\n", gpu_ci::config::schema());
    if std::env::var_os("UPDATE_SCHEMA").is_some() {
        std::fs::write(repository(path), &schema).unwrap();
    }
    assert!(
        page(path) == schema,
        "run `UPDATE_SCHEMA=1 cargo test --test manual`"
    );
}
