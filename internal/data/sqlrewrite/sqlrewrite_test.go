package sqlrewrite_test

import (
	"io"
	"strings"
	"testing"

	"github.com/tsbup/tsbup/internal/data/driver"
	"github.com/tsbup/tsbup/internal/data/sqlrewrite"
)

func TestOnlyStatementsAreEditedAndLinesKeepTheirNumbers(t *testing.T) {
	const same = ""
	long := "INSERT INTO t VALUES ('" + strings.Repeat("x", 200_000) + "\nDROP DATABASE a;');"
	for _, test := range []struct{ driver, script, want string }{
		{"postgresql", "/* a; /* b */ */ drop database\n a;\n\\c a;\nSELECT 1", "/* a; /* b */ */ \n;\n\nSELECT 1"},
		{"postgresql", "SELECT '\\';DROP DATABASE a;", "SELECT '\\';;"},
		{"postgresql", "SELECT E'\\';DROP DATABASE a;'", same},
		{"postgresql", "DO $x$ $$;\nDROP DATABASE a; $x$; -- ;DROP DATABASE a;", same},
		{"postgresql", "COPY t FROM stdin;\n'\n\\c a\n\\.\nDROP DATABASE a;", "COPY t FROM stdin;\n'\n\\c a\n\\.\n;"},
		{"postgresql", "COPY t FROM stdin;\n\\.\n\\connect a", "COPY t FROM stdin;\n\\.\n"},
		{"postgresql", "SELECT 1 \\gexec\n\\c a", "SELECT 1 \\gexec\n"},
		{"postgresql", `ALTER DATABASE "a b" SET x = 1;`, "ALTER DATABASE copy SET x = 1;"},
		{"postgresql", long + "\\c a", long},
		{"mysql", "CREATE DATABASE /*!32312 IF NOT EXISTS*/ `a` /*!40100 DEFAULT CHARACTER SET utf8 */;\nUSE `a`;\nTRUNCATE TABLE `a`.t;", "DO 0;\nUSE copy;\nTRUNCATE TABLE t;"},
		{"mysql", "INSERT INTO live.t SELECT 'from live.t', live.n FROM live, other.t;", "INSERT INTO t SELECT 'from live.t', live.n FROM live, other.t;"},
		{"mysql", "DELIMITER //\nCREATE PROCEDURE p() BEGIN DO 1; DROP DATABASE a; END//\nDELIMITER ;\n", same},
		{"mysql", "/*!50003 CREATE*/ /*!50017 DEFINER=`a`@`%`*/ /*!50003 TRIGGER t */;", "/*!50003 CREATE*/ /*!50017 */ /*!50003 TRIGGER t */;"},
		{"postgresql", "COPY t FROM stdin;\r\n1\r\n\\.", "COPY t FROM stdin;\r\n1\r\n\\.\r\n"},
		{"postgresql", "DROP ROLE IF EXISTS a;CREATE SCHEMA s AUTHORIZATION a;", ";CREATE SCHEMA s;"},
		{"mysql", "TRUNCATE live.t; INSERT IGNORE live.t SET n = 1; CALL live.p();", "TRUNCATE t; INSERT IGNORE t SET n = 1; CALL p();"},
		{"mysql", "DROP TABLE a, live.b, `live`.`c`; SELECT `live`.`t`.`n` FROM t;", "DROP TABLE a, b, `c`; SELECT `t`.`n` FROM t;"},
		{"mysql", "SELECT 1 -- it's\nFROM live.t # that's\nJOIN live.u /* ' */;", "SELECT 1 -- it's\nFROM t # that's\nJOIN u /* ' */;"},
		{"mysql", "SELECT 'unclosed\\", same},
	} {
		d, err := driver.For(map[string]string{driver.AnnotationName: test.driver})
		if err != nil {
			t.Fatal(err)
		}
		if test.want == same {
			test.want = test.script
		}
		var got strings.Builder
		if err := sqlrewrite.Copy(&got, strings.NewReader(test.script), *d.SQL, sqlrewrite.Options{Target: "copy", Database: "live", Lines: sqlrewrite.LinesOf("seed")}); err != nil || got.String() != test.want {
			t.Errorf("%.200q\n got %.200q, %v\nwant %.200q", test.script, got.String(), err, test.want)
		}
	}
}

func TestIncludedFilesKeepTheirNamesAndLines(t *testing.T) {
	d, err := driver.For(map[string]string{driver.AnnotationName: "mysql"})
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{"a.dump": "DO 2;\nDO 3", "loop": "\nsource loop"}
	opts := sqlrewrite.Options{Lines: sqlrewrite.LinesOf("seed"), Open: func(_, name string) (string, io.ReadCloser, error) {
		return name, io.NopCloser(strings.NewReader(files[name])), nil
	}}
	var got strings.Builder
	err = sqlrewrite.Copy(&got, strings.NewReader("DO 1;\nsource a.dump ;\r\nDO 4;\n\\. loop"), *d.SQL, opts)
	if err == nil || err.Error() != "loop:2: loop includes itself" {
		t.Errorf("got the error %v", err)
	}
	if want := "DO 1;\nDO 2;\nDO 3\n;\nDO 4;\n\n"; got.String() != want {
		t.Errorf("got %q, want %q", got.String(), want)
	}
	for line, want := range map[int]string{1: "seed:1", 3: "a.dump:2", 5: "seed:3"} {
		if got := opts.Lines.Origin(line); got != want {
			t.Errorf("line %d is %s, want %s", line, got, want)
		}
	}
}

func TestAClientsCommandDoesNotSwallowAScriptWhoseLinesEndInCarriageReturns(t *testing.T) {
	d, err := driver.For(map[string]string{driver.AnnotationName: "postgresql"})
	if err == nil {
		err = sqlrewrite.Copy(io.Discard, strings.NewReader("\\c shop\r\rCREATE TABLE t ();\r"), *d.SQL, sqlrewrite.Options{Lines: sqlrewrite.LinesOf("seed")})
	}
	if err == nil || !strings.Contains(err.Error(), "seed:1: a line ends in a carriage return") {
		t.Errorf("got %v", err)
	}
}
