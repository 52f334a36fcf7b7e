pub fn score_expansion() {}
