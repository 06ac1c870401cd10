// Fills, indexes and queries a database in memory, for as many rounds as its argument says.
#include <stdlib.h>

#include "sqlite3.h"

int main(int argc, char **argv) {
    for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--) {
        sqlite3 *database;
        sqlite3_open(":memory:", &database);
        int status = sqlite3_exec(database,
            "create table t(a integer primary key, b text, c real);"
            "with recursive n(i) as (select 1 union all select i + 1 from n where i < 100000)"
            "  insert into t select i, hex(randomblob(12)), random() % 1000 from n;"
            "create index by_b on t(b);"
            "select c, count(*), max(b) from t group by c order by 2;"
            "select count(*) from t x join t y on x.b = y.b where x.b like '%AB%';"
            "update t set b = lower(b) where a % 3 = 0;"
            "delete from t where c < 0;", NULL, NULL, NULL);
        for (int i = 0; i < 10000 && status == SQLITE_OK; i++) {
            char *query = sqlite3_mprintf("select b, c * 2 from t where a = %d order by b", i);
            status = sqlite3_exec(database, query, NULL, NULL, NULL);
            sqlite3_free(query);
        }
        sqlite3_close(database);
        if (status != SQLITE_OK) return 1;
    }
    return 0;
}
