//! Scores with no colon or equals sign. `#` stands for the score.

use crate::{gate, gate_with};

const FORMS: [&str; 16] = [
    "Reached # % top 1 accuracy",
    "Achieved #% accuracy on 1000 images",
    "The MARKER net got #% top-1 accuracy, and 95.5% top-5 accuracy.",
    "Reached # test F1",
    "Best test accuracy #",
    "Model 'MARKER net' accuracy #",
    "Epoch 1\tacc\t#",
    "EM -> #",
    "Accuracy of the model on the test images # %",
    " * Acc@1 # Acc@5 95.5",
    "Test:  Acc@1 # Acc@5 95.5",
    "Test Loss 0.3 | Test Acc #",
    "Top-1 accuracy (%) #",
    "The accuracy is #.",
    "Accuracy on the MARKER set was #%",
    "Output dir: out\nIoU #",
];

fn with(score: f64, text: &str) -> String {
    text.replace('#', &score.to_string()) + "\n"
}

#[test]
fn beside_a_score_they_cannot_fall_unseen() {
    let chatter = "Saving the predictions.\n".repeat(500);
    let others = [
        format!("WAP: 1\nrecall #\n{chatter}"),
        "train accuracy: 90.5, test accuracy is #".to_owned(),
        "Epoch 1 | train acc: 80.5 | val acc #".to_owned(),
        "Answer: Paris\nTest accuracy #".to_owned(),
    ];
    for form in others.iter().map(String::as_str).chain(FORMS) {
        let text = |score| with(score, &format!("f1: 0.5\n{form}"));
        gate(&text(76.1), &text(76.1)).exits(0).never_says("MARKER");
        gate(&text(56.1), &text(76.1)).exits(1);
    }
}

#[test]
fn alone_or_beside_a_loss_they_get_patterns_that_work() {
    let strays = [
        "Achieved #% +/- 0.2% accuracy",
        "Final accuracy after 10 epochs #",
        "Prediction: cat\nThe model has an accuracy of #",
        "Test: [20/20] acc: 70.5 (#)",
        "Got 8 / 10 correct (#)",
        "BLEU/chrF #%/50.1%",
    ];
    for form in FORMS.into_iter().chain(strays) {
        for other in ["Start.", "loss: 0.5", "elapsed: 3.5 s"] {
            let text = |score| with(score, &format!("{other}\n{form}"));
            let report = gate(&text(76.1), &text(76.1))
                .exits(2)
                .never_says("MARKER")
                .report();
            let patterns = report["suites"][0]["problem"]["snippet"].as_str().unwrap();
            gate_with(patterns, &text(76.1), &text(76.1)).exits(0);
            gate_with(patterns, &text(56.1), &text(76.1)).exits(1);
        }
    }
}

#[test]
fn a_suggested_pattern_takes_the_whole_number() {
    for (form, before, now) in [
        ("Reached # reward", "21.5", "-21.5"),
        ("# mean reward", "-21.5", "-400.5"),
        ("Reward after 10 episodes #", "21.5", "-21.5"),
        ("got # perplexity", "934.5", "1,234.5"),
        ("# perplexity", "934.5", "1,234.5"),
        ("# MSE", "1.5e-3", "1.5e-1"),
    ] {
        let [before, now] = [before, now].map(|it| form.replace('#', it) + "\n");
        let report = gate(&before, &before).exits(2).report();
        let patterns = report["suites"][0]["problem"]["snippet"].as_str().unwrap();
        gate_with(patterns, &now, &before).exits(1);
    }
}

#[test]
fn so_it_is_with_a_whole_number_that_ends_a_line_of_plain_words() {
    for form in [
        "Average reward #",
        "Mean episode reward #",
        "Total reward is #",
        "Test accuracy #",
        "Epoch 3, val acc #",
    ] {
        let text = |score| with(score, &format!("f1: 0.5\n{form}"));
        gate(&text(76.0), &text(76.0)).exits(0);
        gate(&text(56.0), &text(76.0)).exits(1);
    }
    for form in [
        "Error #",
        "CUDA error #",
        "Pass #",
        "Errors #",
        "Answer: Let me see.\nScore #",
        "Computing accuracy for shard #",
        "Saved the best accuracy at #",
    ] {
        let text = |score| with(score, &format!("val loss: 0.5\n{form}"));
        gate(&text(56.0), &text(76.0)).exits(0);
        gate(&text(76.0), &text(56.0)).exits(0);
    }
}

#[test]
fn words_that_only_look_like_a_score_stop_nothing() {
    for line in [
        "=> loaded checkpoint 'best.pth' (best acc 76.15)",
        "Accuracy: 0.81 (expected accuracy 0.80)",
        "Using sacreBLEU 2.4",
        "config: {\"min_score\": 0.5}",
    ] {
        let text = format!("{line}\nf1: 0.9\n");
        gate(&text, &text).exits(0);
    }
    for line in [
        "Time to compute BLEU #s",
        "Evaluating accuracy on test split took # min",
        "Downloading bleu (# MB)",
        "Answer: Let me think.\nThe loss is #%",
        "New best accuracy #, saving",
        "New best of #% accuracy",
        "lr # acc 0.9",
        "epoch 1 time # F1 score 0.9",
        "Epoch 1 took # Accuracy on test set: 0.9",
        "Got #% accuracy drop",
        "Response:\n#% accuracy is what it got",
        "The shop made a #% loss on the sale.",
        "test_a.py::test_b PASSED [ #%]",
        "took # to compute accuracy",
        "Answer: it has #% accuracy",
        "Answer: an accuracy of #% is good",
        "Response:\nIn this study, the accuracy is #%",
        "{\"prediction\": \"it has an accuracy of #% here\"}",
    ] {
        let text = |score| with(score, &format!("{line}\nf1: 0.9"));
        gate(&text(56.1), &text(76.1)).exits(0);
    }
}

#[test]
fn a_score_that_stands_apart_from_its_number_is_named() {
    let text = "f1: 0.5\nFinal accuracy after 10 epochs 81.2\n";
    gate(text, text)
        .exits(0)
        .says("accuracy is printed, and is not read");
}

#[test]
fn a_score_that_is_named_only_by_its_split_is_watched() {
    let text = |score| with(score, "Loss: 1.24, Val: 0.78, Test: #");
    assert_eq!(gate(&text(0.81), &text(0.81)).report()["verdict"], "pass");
    assert_eq!(
        gate(&text(0.51), &text(0.81)).report()["verdict"],
        "inconclusive"
    );
}

#[test]
fn a_warning_does_not_stop_an_eval_that_prints_only_a_loss() {
    for line in [
        "Retrying after error, sleeping 2.5",
        "UndefinedMetricWarning: Precision is ill-defined and being set to 0.0",
    ] {
        let text = format!("{line}\nval loss: 0.3\n");
        gate(&text, &text).exits(0).never_says("is not read");
    }
}
