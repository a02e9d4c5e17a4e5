if GENERATOR
tap_programs += tests/bench/measure.t
tap_scripts += tests/bench/studies.sh
tap_data += bench/plot.py bench/report.py
endif
