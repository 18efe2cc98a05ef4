<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.broadsheet</groupId>
    <artifactId>broadsheet-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>broadsheet-system-tests</artifactId>
  <description>End-to-end and benchmark suites, on real processes</description>

  <properties>
    <!-- With these, the build would not end within 25 minutes on two cores. -->
    <excluded.tags>thorough</excluded.tags>
    <faults.count>4</faults.count>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.broadsheet</groupId>
      <artifactId>broadsheet-cli</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.broadsheet</groupId>
      <artifactId>broadsheet-postgres</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.broadsheet</groupId>
      <artifactId>broadsheet-capture-service</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.broadsheet</groupId>
      <artifactId>broadsheet-distribution-service</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.broadsheet</groupId>
      <artifactId>broadsheet-apply-service</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.4.1</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.broadsheet</groupId>
      <artifactId>broadsheet-sqlserver</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers-mssqlserver</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.seleniumhq.selenium</groupId>
      <artifactId>selenium-chrome-driver</artifactId>
      <version>4.53.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- The quick compiler alone gets a code cache of 48 MB, which a long run can fill. -->
          <argLine>-XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m</argLine>
          <excludedGroups>${excluded.tags}</excludedGroups>
          <classesDirectory>${project.build.outputDirectory}</classesDirectory>
          <!-- At exit the tests stop their servers and delete hundreds of databases. -->
          <forkedProcessExitTimeoutInSeconds>180</forkedProcessExitTimeoutInSeconds>
          <excludes>
            <exclude>**/kubernetes/*</exclude>
            <exclude>**/browser/*</exclude>
          </excludes>
          <!-- A zone with a skipped hour, which the services inherit. -->
          <environmentVariables>
            <TZ>Europe/Berlin</TZ>
          </environmentVariables>
          <systemPropertyVariables>
            <broadsheet.home>${maven.multiModuleProjectDirectory}</broadsheet.home>
            <broadsheet.native>${quarkus.native.enabled}</broadsheet.native>
            <faults.count>${faults.count}</faults.count>
            <broadsheet.version>${project.version}</broadsheet.version>
            <broadsheet.tag>${quarkus.container-image.tag}</broadsheet.tag>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>thorough</id>
      <properties>
        <excluded.tags>nothing</excluded.tags>
        <faults.count>16</faults.count>
      </properties>
    </profile>
    <profile>
      <id>benchmark</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <!-- Peers that run in this JVM get the full compiler. -->
              <argLine combine.self="override"/>
              <includes>
                <include>**/*Benchmark.java</include>
              </includes>
              <systemPropertyVariables>
                <junit.jupiter.execution.parallel.enabled>false</junit.jupiter.execution.parallel.enabled>
              </systemPropertyVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>kubernetes</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <includes>
                <include>**/kubernetes/*IT.java</include>
              </includes>
              <excludes combine.self="override">
                <exclude>none</exclude>
              </excludes>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>browser</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <includes>
                <include>**/browser/*IT.java</include>
              </includes>
              <excludes combine.self="override">
                <exclude>none</exclude>
              </excludes>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
