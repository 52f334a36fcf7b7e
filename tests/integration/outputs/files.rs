//! What `-o` does with links, pipes and its own inputs.

use std::fs::{self, File};
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::process::Command;

use tempfile::TempDir;

use crate::common::{Run, run, t2t, write};

const SENTENCE: &str = "Helen Marsh founded the club.\n";

fn notes() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "notes.txt", SENTENCE);
    folder
}

fn extract(folder: &TempDir, flags: &str) -> Run {
    run(t2t(&format!("extract {flags}")).current_dir(folder), "")
}

#[test]
fn no_name_of_an_input_can_be_the_output() {
    let folder = notes();
    let (notes, labels) = (folder.path().join("notes.txt"), write(folder.path(), "labels.txt", "founded"));
    fs::hard_link(&notes, folder.path().join("hard.txt")).unwrap();
    symlink("notes.txt", folder.path().join("soft.txt")).unwrap();
    let cases = [
        "notes.txt -o ./notes.txt",
        ". -o notes.txt",
        "notes.txt -o hard.txt",
        "notes.txt -o soft.txt",
        "soft.txt -o notes.txt",
        "notes.txt --text-out hard.txt",
        "notes.txt --task relation --schema labels.txt -o labels.txt",
    ];
    for flags in cases {
        extract(&folder, flags).failed(2, &["also an input"]);
    }
    let from_it = t2t("extract -o").arg(&notes).stdin(File::open(&notes).unwrap()).output();
    let onto_it = t2t("extract").arg(&notes).stdout(File::options().append(true).open(&notes).unwrap()).output();
    assert_eq!([from_it, onto_it].map(|output| output.unwrap().status.code()), [Some(2); 2]);
    assert_eq!([notes, labels].map(|path| fs::read_to_string(path).unwrap()), [SENTENCE, "founded"]);
}

#[test]
fn an_earlier_result_in_an_input_folder_is_replaced_and_not_read() {
    let outputs = ["out.jsonl", "out.csv", "out.tsv", "out.parquet", "out.txt"].map(|name| (name, String::new()));
    for (name, flags) in
        outputs.into_iter().chain(["default", "ollie", "reverb"].map(|f| ("out.txt", format!("--format {f}"))))
    {
        let folder = notes();
        let [first, second] = [(); 2].map(|()| {
            let summary = extract(&folder, &format!(". -o {name} {flags}")).succeeded().err;
            (summary, fs::read(folder.path().join(name)).unwrap())
        });
        assert_eq!(first, second, "{name} {flags}");
        extract(&folder, &format!("{name} -o {name} {flags}")).failed(2, &["also an input"]);
    }
}

#[test]
fn a_link_stays_a_link_and_a_private_file_private() {
    let folder = notes();
    let (link, file) = (folder.path().join("link.csv"), folder.path().join("file.csv"));
    symlink("file.csv", &link).unwrap();
    extract(&folder, "notes.txt -o link.csv").succeeded();
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    extract(&folder, "notes.txt -o link.csv --format ollie").succeeded();
    assert!(link.is_symlink() && fs::read_to_string(&file).unwrap().contains("(Helen Marsh; founded"));
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn pipes_and_devices_are_written_in_place() {
    let folder = notes();
    let usual = extract(&folder, "notes.txt").succeeded().out;
    for name in ["-", "/dev/stdout", "/dev/fd/1"] {
        assert_eq!(extract(&folder, &format!("notes.txt -o {name}")).succeeded().out, usual);
        let log = write(folder.path(), "log", "earlier\n");
        let appending = File::options().append(true).open(&log).unwrap();
        t2t(&format!("extract notes.txt -o {name}")).current_dir(&folder).stdout(appending).output().unwrap();
        assert_eq!(fs::read_to_string(log).unwrap(), format!("earlier\n{usual}"));
    }
    let fifo = folder.path().join("fifo.jsonl");
    assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    let reader = std::thread::spawn({
        let fifo = fifo.clone();
        || fs::read_to_string(fifo).unwrap()
    });
    extract(&folder, "notes.txt -o fifo.jsonl").succeeded();
    assert!(fifo.metadata().unwrap().file_type().is_fifo());
    assert_eq!(reader.join().unwrap(), usual);
}
