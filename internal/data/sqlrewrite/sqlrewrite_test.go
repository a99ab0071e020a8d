package sqlrewrite_test

import (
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
		if err := sqlrewrite.Copy(&got, strings.NewReader(test.script), *d.SQL, "copy", "live"); err != nil || got.String() != test.want {
			t.Errorf("%.200q\n got %.200q, %v\nwant %.200q", test.script, got.String(), err, test.want)
		}
	}
}
