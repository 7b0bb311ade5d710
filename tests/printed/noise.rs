//! What stands around the results, and what is no text at all.

use proptest::prelude::*;

use crate::support::Project;
use crate::{found, gate, read, reads};

const PREFIXES: [&str; 17] = [
    "0.02.883.925 I ",
    "2026-01-05 10:00:00,123 - __main__ - INFO - ",
    "2026-01-05T10:00:00.1234567Z ",
    "01/05/2026 10:00:00 - INFO - __main__ - ",
    "01/05 10:00:00 - mmengine - INFO - ",
    "2026-01-05 10:00:00.123 | INFO     | __main__:main:12 - ",
    "2026-01-05:10:00:00,123 INFO     [evaluator.py:164] ",
    "[2026-01-05 10:00:00][eval][INFO] - ",
    "[01/05 10:00:00 d2.evaluation]: ",
    "[INFO|trainer.py:3819] 2026-01-05 10:00:00,123 >> ",
    "INFO:root:",
    "INFO 01-05 10:00:00 [eval.py:12] ",
    "I0105 10:00:00.123456 140000 eval.py:12] ",
    "[rank0]: ",
    "[1,0]<stdout>:",
    "\x1b[36m(Worker pid=1234)\x1b[0m ",
    "0: ",
];

const BODY: &str = "dev\naccuracy: 0.9\ntest\naccuracy: 0.8\nmodel     f1\nsmall    0.5\n\n\
    | task | em |\n|---|---|\n| qa | 0.25 |\nstep 1 loss=2\nstep 2 loss=1\n";

#[test]
fn a_time_a_level_or_a_rank_before_each_line_changes_nothing() {
    let clean = found(BODY);
    assert_eq!(
        clean,
        "dev/accuracy=0.9 test/accuracy=0.8 small/f1=0.5 qa/em=0.25 loss=[2.0, 1.0]"
    );
    let texts =
        PREFIXES.map(|prefix| String::from_iter(BODY.lines().map(|it| format!("{prefix}{it}\n"))));
    reads(&texts.each_ref().map(|text| (text.as_str(), clean.as_str())));
}

#[test]
fn nor_do_line_endings_colours_or_encodings() {
    let utf16 = Vec::from_iter(
        format!("\u{feff}{BODY}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    for text in [
        BODY.replace('\n', "\r\n").into_bytes(),
        BODY.replace('\n', "\r").into_bytes(),
        BODY.replace("0.", "\x1b[1;32m0\x1b[0m.").into_bytes(),
        [b"caf\xe9 is open.\n", BODY.as_bytes()].concat(),
        utf16,
    ] {
        assert_eq!(found(text), found(BODY));
    }
}

#[test]
fn a_carriage_return_hides_only_what_is_drawn_again() {
    reads(&[
        ("Start.\nf1: 0.5\rem: 0.25\rDone.\n", "f1=0.5 em=0.25"),
        ("Start.\n\rf1: 0.1\r\rf1: 0.5\rem: 0.25\n", "f1=0.5 em=0.25"),
        ("Start.\nAt a.png, f1: 0.1\rAt b.png, f1: 0.5\n", "f1=0.5"),
        ("Start.\n\rf1: 0.1\r       \rem: 0.25\n", "em=0.25"),
        (
            "Start.\nAt 12/100 acc: 0.9\rFinal f1: 0.8\n",
            "Final_f1=0.8",
        ),
        (
            "Start.\nacc: 0.9, 1.2 s/it\racc: 0.8, 3.1 it/s\n",
            "acc=0.8",
        ),
        (
            "Start.\n9/9 [===] - ETA: 0s - loss: 2\r9/9 [===] - 1s - loss: 1\n",
            "loss=1",
        ),
        (
            "Start.\n\r1s 9ms/step - loss: 2\r1s 1s/step - loss: 1 - val_loss: 3\n",
            "loss=1 val_loss=3",
        ),
    ]);
    // Its first half has one kind of line end, and its second half another.
    for tool in ["keras", "trainer"] {
        let path = format!("{}/fixtures/printed/{tool}.txt", env!("CARGO_MANIFEST_DIR"));
        let text = std::fs::read_to_string(path).unwrap();
        let half = memchr::memrchr(b'\n', &text.as_bytes()[..text.len() / 2]);
        let (first, second) = text.split_at(half.unwrap());
        let mixed = first.replace('\r', "\n") + &second.replace('\n', "\r");
        assert_eq!(found(mixed), found(text), "{tool}");
    }
}

#[test]
fn a_progress_bars_running_values_are_no_results() {
    let bar = "Eval:  50%|█████     | 5/10 [00:01<00:01,  4.1it/s, accuracy=0.1]";
    reads(&[
        (&format!("\r{bar}\r{bar}\naccuracy: 0.9\n"), "accuracy=0.9"),
        (&format!("{bar}\n{bar}accuracy: 0.9\n"), "accuracy=0.9"),
        (
            "12it [00:01,  9.5it/s, accuracy=0.1]\naccuracy: 0.9\n",
            "accuracy=0.9",
        ),
        (
            "accuracy: 0.1\raccuracy: 0.5\raccuracy: 0.9\n",
            "accuracy=0.9",
        ),
        (
            "Test: [ 0/20]  eta: 0:41:12  acc1: 90.6 (88.1)\nf1: 0.9\n",
            "f1=0.9",
        ),
        (
            "Epoch: [3][10/50]\tAcc@1  90.62 ( 88.10)\nf1: 0.9\n",
            "f1=0.9",
        ),
        ("Fold: [1/2] f1: 0.6 (0.01)\n", "f1=0.6"),
        (
            "1/2 ━━━━ 0s 2ms/step - accuracy: 0.1\n2/2 ━━━━ 0s 2ms/step - accuracy: 0.9\n",
            "accuracy=0.9",
        ),
    ]);
}

#[test]
fn settings_places_and_clocks_are_no_metrics() {
    let text = "Namespace(iou=0.7, target_accuracy=0.9)\nprecision=16, loss_scale=128, lambda_l1_loss=2\n\
        /app/loss.py:42: UserWarning: slow\n[loss.py:42]\nruntime = 0:00:01.5\n\
        perplexity: 0.61 seconds per pass\nPrefix cache hit rate: 81.2%\n\
        ppl version: 1.2.3\ntotal: 7\nmemory: 25.1M\nf1: 0.5";
    assert_eq!(found(text), "f1=0.5");
}

#[test]
fn no_other_output_reaches_the_report() {
    let text = "Prompt: MARKER accuracy: 0.5\nMARKER: 42\n{'answer': 'MARKER loss: 3', 'f1': 0.5}\n\
        The patient MARKER told us that the overall accuracy: 0.9\nThe MARKER is here.\n\
        | question | answer | em |\n|---|---|---|\n| MARKER | MARKER | 1 |\n| MARKER | MARKER | 0 |\n";
    gate(text, text).exits(0).never_says("MARKER");
    gate("MARKER: 42\nMARKER 5", text)
        .exits(2)
        .never_says("MARKER");
}

#[test]
fn generated_text_names_no_score() {
    for case in [
        "Prompt: sum up\nMARKER is ill\nrouge1: @\n",
        "Answer:\nMARKER\nrouge1: @\n",
        "Model output:\nIt says so.\n\n## MARKER\nrouge1: @\n",
        "Response from model:\nMARKER\nrouge1: @\n",
        "Pred:\nMARKER\nrouge1: @\n",
        "MARKER failed a test\nrouge1: @\n",
        "MARKER is ill, rouge1: @\n",
    ] {
        let text = case.replace('@', "0.5") + &case.replace('@', "0.3").replace("MARKER", "OTHER");
        assert_eq!(found(text), "rouge1=0.5 repeat_2/rouge1=0.3", "{case}");
    }
}

#[test]
fn a_stray_line_renames_no_score() {
    for stray in [
        "Downloading data",
        "  warnings.warn(",
        "Good morning",
        "Model loaded",
        "Done",
    ] {
        let text = format!("Dev\nf1: 0.8\nResults for net_b\n{stray}\nf1: 0.7\n");
        assert_eq!(
            found(text),
            "Dev/f1=0.8 Results_for_net_b/f1=0.7",
            "{stray}"
        );
    }
}

#[test]
fn a_limit_among_settings_is_no_score() {
    reads(&[
        (
            "config: {\"max_error\": 3, \"min_score\": 0.5, \"iou\": 0.7}\nf1: 0.9",
            "f1=0.9",
        ),
        (
            "engine/trainer: task=detect, iou=0.7, box=7.5\niou: 0.6",
            "iou=0.6",
        ),
        ("val: data=coco, iou_thres=0.6\nf1: 0.9", "f1=0.9"),
        ("Best params: {'depth': 3}, max_error: 2", "max_error=2"),
        ("config: lr=0.1, accuracy=0.9", "accuracy=0.9"),
    ]);
}

#[test]
fn text_with_no_score_gets_a_pattern_to_adapt_and_no_word_of_csv() {
    for (text, pattern) in [
        (
            "decoding, part 1\n%WER 12.3 [ 123 / 1000, 10 ins ]\n",
            r"patterns: {wer: 'WER\s+(\S+)'}",
        ),
        ("All done, thanks\n", "patterns: {accuracy:"),
        // Neither a timing nor a detail stands in for the score.
        ("Acc@1 76.1\nelapsed: 3.2 s\n", "patterns: {acc@1:"),
        ("(BP = 1.000 ref_len = 59)\n", "patterns: {"),
    ] {
        let project = Project::new().file("out.txt", text);
        let outcome = project.gpu_ci("explain out.txt").exits(2);
        outcome
            .says("no score is printed")
            .says(pattern)
            .never_says("CSV")
            .never_says("row");
    }
}

#[test]
fn an_arrow_leads_to_the_result() {
    reads(&[("accuracy: 0.91 -> 0.9\n", "accuracy=0.9")]);
}

#[test]
fn an_ordered_dict_reads_as_a_dict() {
    for (ordered, plain) in [
        (
            "OrderedDict([('f1', 0.5), ('em', 0.25)])",
            "{'f1': 0.5, 'em': 0.25}",
        ),
        (
            "OrderedDict([('bbox', {'AP': 41.2}), ('segm', OrderedDict([('AP', 37.5)]))])",
            "{'bbox': {'AP': 41.2}, 'segm': {'AP': 37.5}}",
        ),
    ] {
        assert_eq!(found(ordered), found(plain));
    }
}

#[test]
fn a_log_may_open_like_markup_or_a_table_or_with_backspaces() {
    reads(&[
        ("<frozen runpy>:128: RuntimeWarning\nf1: 0.5", "f1=0.5"),
        ("N\t3000\nP@1\t0.5\n", "P@1=0.5"),
        ("1/2\x08\x08\x082/2\nf1: 0.5", "f1=0.5"),
    ]);
    assert!(read("<html>\nerror: 404\n</html>").is_err());
}

#[test]
fn damaged_data_is_not_read_as_text_and_sound_data_stays_data() {
    assert!(read(r#"{"accuracy": 0.9, "f1": 0."#).is_err());
    assert!(read("id,accuracy\n1,0.9\n2,0.8,7\n").is_err());
    assert_eq!(
        read("id,accuracy\n1,0.9\n2,0.8\n")
            .unwrap()
            .cases
            .unwrap()
            .ids
            .len(),
        2
    );
    let project = Project::new().file("results.json", "accuracy: 0.9\n");
    project.gpu_ci("explain results.json").exits(2);
}

#[test]
fn a_line_with_no_end_is_passed_over_and_counted() {
    let results = read("x".repeat(3 << 20) + "\nf1: 0.5").unwrap();
    assert_eq!(
        (results.scores["f1"], results.left_out[0].name.as_str()),
        (0.5, "1 line")
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(300)
    })]

    #[test]
    fn a_last_pair_is_read_whatever_came_before(noise in "([a-z]{1,5}|loss|step|é|[0-9.,:=|%(){}'\" \t\r\n\\[\\]-]){0,80}") {
        match read(format!("Start.\n{noise}\n\nDone.\nrouge2: 0.25\n")) {
            Ok(results) => prop_assert_eq!(results.scores["rouge2"], 0.25),
            Err(error) => prop_assert!(error.to_string().contains("ambiguous"), "{}", error),
        }
    }
}
