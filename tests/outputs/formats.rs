use gpu_ci::readers::tensors;

use crate::support::{Project, fixture};
use crate::{GATE, floats, gate, npy, sample, suite};

fn safetensors(header: &str, data: &[u8]) -> Vec<u8> {
    let length = (header.len() as u64).to_le_bytes();
    [&length, header.as_bytes(), data].concat()
}

#[test]
fn safetensors_of_every_type_equal_the_same_numbers_in_npz() {
    let (old, new) = (sample("typed.npz"), sample("typed.safetensors"));
    let outcome = gate(&suite("rtol: 0, atol: 0", &old, &new)).exits(0);
    assert_eq!(outcome.metric("bfloat16")["tensor"]["dtype"], "bf16");
    assert_eq!(outcome.metric("int64")["n"], 6);
}

#[test]
fn a_npy_of_jaxs_bfloat16_stands_for_a_lone_named_array() {
    let header = r#"{"logits": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}}"#;
    let old = safetensors(header, &1.5_f32.to_le_bytes());
    let outcome = gate(&suite("", &old, &npy("'<V2'", "1,", &[0xc0, 0x3f]))).exits(0);
    assert_eq!(outcome.metric("logits")["current"], 0.0);
}

#[test]
fn a_folder_of_npy_files_is_compared_file_by_file() {
    let outcome = (Project::new().file("old/logits.npy", floats(&[1], &[1.0])))
        .file("old/layers/0.npy", floats(&[1], &[2.0]))
        .file("new/logits.npy", floats(&[1], &[1.0]))
        .file("new/layers/0.npy", floats(&[1], &[2.5]))
        .gpu_ci("gate --results new --baseline old --format json")
        .exits(1);
    assert_eq!(outcome.metric("logits")["verdict"], "pass");
    assert_eq!(outcome.metric("layers/0")["current"], 0.5);
}

#[test]
fn pickles_are_refused_with_the_fix() {
    let plain = b"\x80\x04\x95\x05\x00\x00\x00\x00\x00\x00\x00]\x94.".to_vec();
    for pickle in [sample("objects.npy"), sample("pickled.pt"), plain] {
        (suite("", &floats(&[], &[1.0]), &pickle).gpu_ci(GATE))
            .exits(2)
            .says("pickled data is refused")
            .says("numpy.savez");
    }
}

#[test]
fn a_lying_or_unusable_file_is_an_error_that_names_it() {
    let huge =
        r#"{"a": {"dtype": "U8", "shape": [1000000000000], "data_offsets": [0, 1000000000000]}}"#;
    let fp8 = r#"{"a": {"dtype": "F8_E4M3", "shape": [1], "data_offsets": [0, 1]}}"#;
    let one = floats(&[], &[1.0]);
    let cases = [
        (npy("'<f4'", "1000000000000,", &[0; 4]), "ends after 4 of"),
        (npy("'<f4'", "4294967296, 4294967296", &[]), "impossibly"),
        (npy("'<f4'", "-1,", &[]), "no valid `shape`"),
        (npy("'<U3'", "1,", &[0; 12]), "type text"),
        (npy("'<c8'", "1,", &[0; 8]), "type complex"),
        (npy("[('a', '<f4')]", "1,", &[0; 4]), "type record"),
        (b"\x93NUMPY\x02\x00\xff\xff\xff\xff".to_vec(), "claims"),
        ([&one[..], &one].concat(), "more data follows"),
        (sample("golden.npz")[..5000].to_vec(), "damaged"),
        (safetensors(huge, &[0]), "its header says"),
        (safetensors(fp8, &[0]), "a: elements of type F8_E4M3"),
        (safetensors("{}", &[]), "no arrays"),
    ];
    for (file, why) in cases {
        (suite("", &one, &file).gpu_ci(GATE).exits(2))
            .says("new: ")
            .says(why);
    }
}

#[test]
fn a_golden_file_left_in_git_lfs_says_so() {
    let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n";
    (Project::new().file("golden.npz", pointer))
        .file("new.npy", floats(&[], &[1.0]))
        .gpu_ci("gate --results new.npy --baseline golden.npz")
        .exits(2)
        .says("lfs: true");
}

#[test]
fn a_flipped_bit_in_an_npz_fails_its_checksum() {
    let mut file = sample("typed.npz");
    let minus_three = (-3.0_f32).to_le_bytes();
    let value = file.windows(4).position(|bytes| bytes == minus_three);
    file[value.unwrap()] ^= 1;
    (gate(&suite("", &sample("typed.npz"), &file)).exits(2)).says("damaged");
}

#[test]
fn no_cut_or_scrambled_file_panics_and_no_cut_file_is_read() {
    let project = Project::new();
    let mut random = fastrand::Rng::with_seed(0);
    let array = floats(&[2, 3], &[1.0; 6]);
    for whole in [sample("typed.npz"), sample("typed.safetensors"), array] {
        let read = |bytes: &[u8]| {
            project.write("file.npy", bytes);
            tensors::read(&project.path("file.npy"))
        };
        assert!(read(&whole).unwrap().is_some());
        for _ in 0..150 {
            let place = random.usize(..whole.len());
            assert!(read(&whole[..place]).is_err(), "cut at {place}");
            let mut scrambled = whole.clone();
            scrambled[place] = random.u8(..);
            assert!(!matches!(read(&scrambled), Ok(None)));
        }
    }
}

#[test]
fn other_files_are_left_to_other_readers() {
    let mut zip = b"PK\x03\x04".to_vec();
    zip.extend([&[0; 22][..], &[11, 0, 0, 0], b"header.json"].concat());
    let project = Project::new().file("log.eval", zip).file("empty", "");
    let texts = fixture("outputs/texts.jsonl").into();
    for path in [project.path("log.eval"), project.path("empty"), texts] {
        assert!(tensors::read(&path).unwrap().is_none());
    }
}
