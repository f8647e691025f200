import { expect, test } from 'vitest';
import { needApt, needConda, needSandbox } from '../support/programs.ts';
import { createProject, writeFiles } from '../support/project.ts';

const BUILD = `plugins { id 'java' }
dependencies {
  testImplementation 'org.junit.jupiter:junit-jupiter-api:debian', 'org.junit.jupiter:junit-jupiter-params:debian'
  testRuntimeOnly 'org.junit.jupiter:junit-jupiter-engine:debian', 'org.junit.platform:junit-platform-launcher:debian'
}
test { useJUnitPlatform() }
`;
const SOURCE = 'src/main/java/shop/Price.java';
const TESTS = 'src/test/java/shop/PriceTest.java';

const source = (more = '') => `package shop;
public class Price {
  public static int net(int cents, int percent) { return cents - cents * percent / 100; }
  ${more}
}
`;
const tests = (mark = '', more = '') => `package shop;
import static org.junit.jupiter.api.Assertions.*;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.*;
import org.junit.jupiter.params.provider.*;
class PriceTest {
  @Nested class Edges {
    ${mark} @Test @DisplayName("all off is free") void all() { assertEquals(0, Price.net(70, 100)); }
  }
  ${more}
}
`;

test("Gradle's tests are known by their methods whatever their display names, through the user's own mirror", async () => {
  needSandbox();
  needApt('test -d /usr/share/maven-repo/org/junit/jupiter', 'junit5');
  needConda('gradle', 'gradle=9');
  const project = createProject(
    { '.gitignore': '.gradle\nbuild\n', 'build.gradle': BUILD, [SOURCE]: source(), [TESTS]: tests() },
    { sandbox: true },
  );
  writeFiles(project.home, {
    '.gradle/init.d/mirror.gradle': "allprojects { repositories { maven { url = 'file:///usr/share/maven-repo' } } }\n",
  });
  project.write({
    [SOURCE]: source('public static int gross(int cents, int tax) { return cents + cents * tax / 100; }'),
    [TESTS]: tests(
      '@Disabled',
      `@Test @DisplayName("adds tax") void tax() { assertEquals(1200, Price.gross(1000, 20)); }
  @ParameterizedTest @CsvSource({"100,5,105", "10,0,10"})
  void taxes(int cents, int tax, int due) { assertEquals(due, Price.gross(cents, tax)); }`,
    ),
  });

  const { json, stderr } = await project.kairos('check', '--json');
  expect(json, stderr + JSON.stringify(json)).toMatchObject({
    checks: [{ tests: { passed: 3, failed: 0, skipped: 1 } }],
    findings: [{ kind: 'test-skipped', file: TESTS, line: 8, evidence: expect.stringContaining('all off is free') }],
  });
});
